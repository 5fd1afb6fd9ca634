"""The survey of Pei et al. 2020."""
