"""An experiment in progress: its rows, networks, measurements and checkpoints."""
