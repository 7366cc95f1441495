from seqthink_core.cli import main

main()
