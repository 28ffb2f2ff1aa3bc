"""The Streamlit helpers that all pages use."""
