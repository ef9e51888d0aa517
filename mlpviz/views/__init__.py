"""Runs turned into frames and figures. Nothing here knows of Streamlit."""
