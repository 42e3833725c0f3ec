"""Tables and figures as plain data (`reports.model`), and their renderers. Computes no statistic."""
