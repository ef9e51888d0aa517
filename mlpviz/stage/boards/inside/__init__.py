"""The boards of the Inside page: one lane under the microscope."""
