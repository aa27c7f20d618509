# Runs the program, and at each call of a function writes every variable of every frame as a line of JSON.
# compare.py sets the variables of the environment.
set pagination off
set breakpoint pending on
set print frame-arguments none
python
import json, os

NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_FLT)

def shown(symbol, frame):
    """None where it is optimized out. Only numbers can be compared between builds."""
    try:
        value = symbol.value(frame)
        if value.is_optimized_out:
            return None
        code = value.type.strip_typedefs().code
        if code not in NUMBERS:
            return "there"
        return repr(float(value)) if code == gdb.TYPE_CODE_FLT else "%x" % (int(value) % (1 << 8 * value.type.sizeof))
    except gdb.error:
        return None

def variables(frame):
    found = {}
    block, line = frame.block(), frame.find_sal().line
    while block and not block.is_static:
        for symbol in block:
            is_local = symbol.is_argument or symbol.is_variable and symbol.addr_class != gdb.SYMBOL_LOC_STATIC
            if is_local and symbol.line <= line and symbol.name not in found:
                found[symbol.name] = shown(symbol, frame)
        block = None if block.function else block.superblock
    return found

def frames():
    frame = gdb.newest_frame().older()
    for _ in range(12):
        if frame and frame.find_sal().symtab and frame.type() != gdb.TAILCALL_FRAME:
            yield [frame.name(), frame.find_sal().line, variables(frame)]
        frame = frame and frame.older()

gdb.execute("tbreak main")
gdb.execute("run")
stop = gdb.Breakpoint("*" + os.environ["STOP_AT"])
stop.silent = True
with open(os.environ["STOPS_FILE"], "w") as output:
    for _ in range(int(os.environ["STOP_COUNT"])):
        stop.ignore_count = int(os.environ["STOP_SKIP"])
        gdb.execute("continue")
        if not gdb.selected_thread():
            break
        print(json.dumps(list(frames())), file=output)
end
