"""The Streamlit pages and their browser components."""
