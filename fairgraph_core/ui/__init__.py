"""The Streamlit shell, its state, jobs and widgets."""
