"""Watch multilayer perceptrons learn."""
