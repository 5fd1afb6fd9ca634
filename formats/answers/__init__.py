"""Files of answers and of true labels: plain tables, and platforms' exports."""
