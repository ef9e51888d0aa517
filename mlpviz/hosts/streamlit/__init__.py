"""The app: Streamlit draws a session's controls, and its components carry the bytes."""
