"""What a run's numbers say: statuses, results, signals, single steps and loss surfaces."""
