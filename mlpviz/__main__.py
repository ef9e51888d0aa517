from mlpviz.hosts.cli import main

main()
