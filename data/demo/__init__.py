"""The bundled demo group."""
