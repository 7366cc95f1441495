from seqthink_shell.cli import main

main()
