from .cli import main

main(prog_name="react-engine")
