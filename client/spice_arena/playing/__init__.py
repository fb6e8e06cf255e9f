"""From a model and some problems to finished runs."""
