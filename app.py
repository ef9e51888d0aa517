"""streamlit run app.py"""

from mlpviz.ui.app import main

main()
