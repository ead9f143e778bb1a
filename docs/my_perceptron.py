"""A perceptron for the AND gate, with one bug."""

X = [[1, 1], [0, 1], [1, 0], [0, 0]]
y = [1, -1, -1, -1]

w = [0, 0]
b = 0
for _epoch in range(10):
    for x, label in zip(X, y, strict=True):
        score = b + w[0] * x[0] + w[1] * x[1]
        if label * score <= 0:
            w[0] += label * x[0]
            w[1] += label * x[1]
            b -= label
