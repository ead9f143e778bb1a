"""The rows as the loop sees them, one kind to a file.

numba compiles the methods that the loop calls, so each kind is a tuple and those methods are plain
loops. The others read the log with NumPy.
"""
