from kerrgan.cli import main

main()
