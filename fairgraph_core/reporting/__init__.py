"""What people read about a run: its summary, charts, HTML report and output files."""
