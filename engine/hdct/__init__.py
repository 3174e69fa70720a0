"""HDCT (Dai and Callan, WWW 2020): learned word weights in place of term frequencies."""
