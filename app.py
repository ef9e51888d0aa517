"""streamlit run app.py"""

from mlpviz.hosts.streamlit.app import main

main()
