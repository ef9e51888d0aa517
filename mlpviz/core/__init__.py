"""The multilayer perceptron, in NumPy alone. Lanes are the first axis of every array."""
