"""The usual Python pipeline, which Bilat's results and speed are checked against."""
