"""Tables and figures as plain data, and their renderers. Computes no statistic."""
