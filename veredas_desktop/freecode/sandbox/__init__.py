"""Two places to run a model's code, a Docker container and an embedded interpreter, behind one protocol."""
