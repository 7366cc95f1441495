from seqthink_web.cli import main

main()
