from seqthink_codegraph.cli import main

main()
