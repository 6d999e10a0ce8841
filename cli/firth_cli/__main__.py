from firth_cli.main import main

main()
