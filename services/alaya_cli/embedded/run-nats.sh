# Runs nats-server, given as the arguments, and ends it after a failed write.
#
# After one, such as to a full disk, NATS takes no more writes until it is started again. Nor does
# it use more than three quarters of the room that there was at its start. It still serves reads, so
# this waits until 64 MB are free. A supervisor, or `alaya up`, does the start.
store=$1
shift
pipe=$(mktemp -u) && mkfifo -m 600 "$pipe" || exec "$@"
{
    trap '' TERM INT
    rm -f "$pipe"
    while IFS= read -r line; do
        printf '%s\n' "$line" >&2
        # From the line's start, so that nothing that a client says can match.
        case ${line#* * * } in
        "[ERR] Filestore "*"Critical write error"* | "[ERR] RAFT "*"Critical write error"* | \
            "[ERR] JetStream "*"critical write error"* | "[ERR] JetStream "*"will be DISABLED"* | \
            "[ERR] JetStream "*"limits exceeded for server"*)
            [ "$ending" ] && continue
            ending=1
            while kill -0 $$ 2>/dev/null; do
                df -Pk "$store" | awk 'END { exit $4 < 65536 }' && kill $$ && break
                sleep 0.5
            done </dev/null &
            ;;
        esac
    done
} <"$pipe" &
exec "$@" 2>"$pipe"
