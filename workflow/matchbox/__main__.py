from matchbox.cli import main

main()
