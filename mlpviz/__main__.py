from mlpviz.cli import main

main()
