-- For wrk: asks for rows at random keys, and checks that each reply has the first and the last of
-- those asked for. Arguments: rows in a call, rows in the table, and the request's body.
--
-- wrk does not say which request a reply answers, so the key travels in the JSON-RPC id. Both
-- searches start with a character that is rare in a reply, which keeps them cheap.

local rows, keys, body
local sent = 0
wrong, example = 0, "" -- Global, for done() to read.

function init(arguments)
    rows, keys, body = tonumber(arguments[1]), tonumber(arguments[2]), arguments[3]
    math.randomseed(os.time())
end

function request()
    local first = math.random(keys - rows + 1)
    sent = sent + 1
    local values = { ID = "~" .. first .. "~" .. sent, FIRST = first, LAST = first + rows - 1 }
    return wrk.format("POST", nil, nil, (body:gsub("<(%u+)>", values)))
end

local function has_row(reply, key)
    return reply:find("#" .. key .. ".", 1, true)
end

function response(status, _, reply)
    local id = reply:find("~", 1, true)
    local first = id and tonumber(reply:match("^~(%d+)~", id))
    if not (status == 200 and first and has_row(reply, first) and has_row(reply, first + rows - 1)) then
        wrong, example = wrong + 1, status .. " " .. reply:sub(1, 500)
    end
end

local worker

function setup(thread)
    worker = thread
end

function done(summary, latency)
    local errors = summary.errors
    local failed = worker:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
    print(string.format(
        'RESULT {"calls": %d, "seconds": %f, "failed": %d, "median_us": %d, "p99_us": %d}',
        summary.requests, summary.duration / 1e6, failed, latency:percentile(50), latency:percentile(99)))
    print(worker:get("example"))
end
