from fastparse.cli.main import main

main()
