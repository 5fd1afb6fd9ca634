"""How `optimize` chooses a ring's answers, on arrays and without the truth."""
