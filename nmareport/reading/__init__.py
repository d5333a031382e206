"""From a file to a network: formats, headers, layouts and refusals."""
