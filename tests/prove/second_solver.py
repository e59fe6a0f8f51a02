"""cvc5's answer to an SMT-LIB script. It imports nothing of the toolkit."""

import json
import subprocess
import sys
from contextlib import suppress

import cvc5

# Each method decides some nonlinear obligations on which the others stall.
INCREMENTAL = {"nl-cov": "false", "nl-ext": "full", "tlimit-per": "2000"}
COVERINGS = {"nl-cov": "true", "nl-ext": "none", "decision": "justification"}
TURNS = ((COVERINGS, 10), ({}, 10), (COVERINGS, 120))


def answer_of_cvc5(script):
    if (answer := _answer(script, INCREMENTAL)) in ("sat", "unsat"):
        return answer
    # Cylindrical coverings ignore cvc5's time limit, so they run in a process that can be ended.
    for options, seconds in TURNS:
        with suppress(subprocess.TimeoutExpired):
            command = [sys.executable, "-P", __file__, json.dumps(options)]
            run = subprocess.run(
                command, input=script, capture_output=True, text=True, timeout=seconds, check=True
            )
            if (answer := run.stdout.strip()) in ("sat", "unsat"):
                return answer
    return "unknown"


def _answer(script, options):
    terms = cvc5.TermManager()
    solver = cvc5.Solver(terms)
    for name, value in options.items():
        solver.setOption(name, value)
    symbols = cvc5.SymbolManager(terms)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, symbols)
    return output.strip()


if __name__ == "__main__":
    print(_answer(sys.stdin.read(), json.loads(sys.argv[1])))
