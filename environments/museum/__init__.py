"""The museum of Galinkin's thesis."""
