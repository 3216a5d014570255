from graphfnd.cli import main

main(prog_name="graphfnd")
