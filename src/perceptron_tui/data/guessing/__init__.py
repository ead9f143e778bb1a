"""What a file does not say: the label, the ids, the usable rows and the classes to train on."""
