"""The networks, their encodings and their train steps, written once for TensorFlow and JAX."""
