#!/bin/sh
# Runs the commands that the manual shows, a page at a time, in a scratch folder.
#     tests/docs.sh PATH/TO/tilesim [--update] [PAGE.md]...
#
# An `sh` block is run whole. In a `console` block the lines after "$ " are run, and what follows each must be
# its output, unless that holds a line "..."; --update writes the output into the page instead. A comment on
# the line before a block says "not run: REASON", or "file: NAME" to save the block for later commands.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
PATH=$(cd "$(dirname "$1")" && pwd):$PATH
shift
update=false
if [ "${1:-}" = --update ]; then update=true && shift; fi
[ $# -gt 0 ] || set -- "$source/README.md" "$source"/docs/*.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Turns a page into a script that runs its commands and prints the page again, with today's output.
script_of() {
    awk '
        function write(text, target) { printf "cat %s <<\"END OF TEXT\"\n%sEND OF TEXT\n", target, text }
        function run(text, redirection) {
            write(copied); copied = ""
            printf "echo %d >\"$where\"\n{\n%s} %s\n", started, text, redirection
        }
        function end_command() {
            if (command == "") return
            abridged = shown ~ /(^|\n) *\.\.\.\n/
            run(command, abridged ? ">>\"$log\" 2>&1" : "2>&1")
            if (abridged) copied = shown
            command = shown = ""
        }
        /^```/ && kind == "" {
            kind = previous ~ /<!-- not run/ ? "text" : previous ~ /<!-- file: / ? "file" : substr($0, 4) "."
            split(previous, words, " "); name = words[3]; block = ""; started = NR
            copied = copied $0 "\n"; next
        }
        /^```$/ {
            if (kind == "file") write(block, ">" name)
            if (kind == "sh.") run(block, ">>\"$log\" 2>&1")
            end_command(); kind = ""
        }
        kind == "console." && !continued && !/^\$ / { shown = shown $0 "\n"; next }
        kind == "console." {
            if (!continued) { end_command(); started = NR }
            command = command (continued ? $0 : substr($0, 3)) "\n"; continued = /\\$/
        }
        { block = block $0 "\n"; previous = $0; copied = copied $0 "\n" }
        END { write(copied) }
    ' "$1"
}

status=0
for page in "$@"; do
    work=$scratch/work
    rm -rf "$work" && mkdir -p "$work/scripts"
    cp -R "$source/tests" "$source/models" "$source/docs" "$work"
    # The page's own set-up is what is running now.
    printf '#!/bin/sh\nexec tilesim "$@"\n' >"$work/scripts/tilesim"
    printf '#!/bin/sh\n' >"$work/scripts/test"
    chmod +x "$work"/scripts/*
    script_of "$page" >"$scratch/script"
    : >"$scratch/log"
    if ! (cd "$work" && where=$scratch/where log=$scratch/log sh -e ../script >../page </dev/null); then
        echo "$page:$(cat "$scratch/where"): this command failed"
        tail -q -n 8 "$scratch/log" "$scratch/page"
        status=1
    elif $update; then
        cat "$scratch/page" >"$page"
    elif ! diff -u "$page" "$scratch/page"; then
        echo "$page shows other output than its commands print; tests/docs.sh --update rewrites it"
        status=1
    fi
done
exit $status
