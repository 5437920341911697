"""/taste: its messages, its pictures and the wording of its decision tree."""
