"""Movie night, from "who is in?" to the ratings afterwards."""
