-- Writes an entry that is still the one the caller computed from.
-- A node that keeps winning a hot key would starve a slower one, so a caller that has lost several times may reserve
-- the next turn, for a short while.
--   keys    the entry, its marker, its dirty set, its turn
--   args    the header that was seen; the JSON, or '' to remove; the caller's token; ms to reserve on a loss, or 0
--   result  the version, HELD, NEWER_FORMAT, NOT_YOUR_TURN, or else the entry as it is now ('' if absent)

local NOT_YOUR_TURN = -3
local buckets, taken, turnsToEnd = readBuckets(4), {}, {}
for op = 1, #KEYS / 4 do
  local key, markerKey, turnKey = KEYS[4 * op - 3], KEYS[4 * op - 2], KEYS[4 * op]
  local seen, json, token, reserve = ARGV[4 * op - 1], ARGV[4 * op], ARGV[4 * op + 1], ARGV[4 * op + 2]
  local bucket = buckets[markerKey]
  local found = redis.call('MGET', key, turnKey)
  local stored, turn = found[1] or '', found[2]
  if not bucket.open then
    results[op] = whyClosed(bucket)
  elseif taken[key] or (turn and turn ~= token) then
    results[op] = NOT_YOUR_TURN
  elseif string.sub(stored, 1, 26) == seen and string.sub(seen, 3, 10) == TIMELINE then
    taken[key] = true
    turnsToEnd[#turnsToEnd + 1] = turn and turnKey or nil
    results[op] = write(key, bucket, markerKey, KEYS[4 * op - 1], json == '' and '1N' or '1V', json)
  else
    if reserve ~= '0' then
      redis.call('SET', turnKey, token, 'PX', reserve)
    end
    results[op] = stored
  end
end
commit()
if #turnsToEnd > 0 then
  redis.call('DEL', unpack(turnsToEnd))
end
return results
