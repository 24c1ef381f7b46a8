-- What the map's scripts share. A bucket's keys are in one slot:
--   entries    '1V' or '1N', timeline(8), version(16), JSON. A dirty one has no TTL.
--   marker     '1M', timeline(8), the last version given out(16), and the end of a recovery hold in ms, if one is on.
--   dirty set  the keys of the entries not yet stored, each scored by its lowest version that may be unstored.
-- A bucket is open if its marker is of this timeline and has no hold.

local HELD, NEWER_FORMAT = -1, -2

local function parseMarker(text)
  local timeline, last, hold = string.match(text or '', '^1M(........)(' .. string.rep('%d', 16) .. ')(%d*)$')
  local bucket = {last = tonumber(last) or 0}
  if not timeline then
    bucket.newer = string.match(text or '', '^[2-9]M') ~= nil
  elseif timeline == TIMELINE then
    bucket.open = hold == ''
    bucket.hold = tonumber(hold)
  end
  return bucket
end

local function markerText(last, hold)
  return string.format('1M%s%016d', TIMELINE, last) .. (hold and string.format('%d', hold) or '')
end

-- Reads the marker of every operation at once. Each has `stride` keys: an entry, the marker, the dirty set, and so on.
local function readBuckets(stride)
  local buckets, keys = {}, {}
  for at = 2, #KEYS, stride do
    if not buckets[KEYS[at]] then
      buckets[KEYS[at]] = true
      keys[#keys + 1] = KEYS[at]
    end
  end
  local openPrefix = '1M' .. TIMELINE
  for i, text in ipairs(redis.call('MGET', unpack(keys))) do
    if text and #text == 26 and string.sub(text, 1, 10) == openPrefix then
      buckets[keys[i]] = {open = true, last = tonumber(string.sub(text, 11))}
    else
      buckets[keys[i]] = parseMarker(text)
    end
  end
  return buckets
end

local function whyClosed(bucket)
  return bucket.newer and NEWER_FORMAT or HELD
end

-- Writes are gathered and made together, since a call from Lua costs far more than a further argument.
local writes, written = {}, {}

-- `kind` is '1V' or '1N'. Returns the version.
local function write(key, bucket, markerKey, dirtyKey, kind, json)
  bucket.last = math.max(bucket.last + 1, micros())
  bucket.version = string.format('%016d', bucket.last)
  if not bucket.dirty then
    bucket.dirty, bucket.markerKey, bucket.dirtyKey = {}, markerKey, dirtyKey
    written[#written + 1] = bucket
  end
  local dirty = bucket.dirty
  dirty[#dirty + 1] = bucket.version
  dirty[#dirty + 1] = key
  writes[#writes + 1] = key
  writes[#writes + 1] = kind .. TIMELINE .. bucket.version .. json
  return bucket.last
end

-- A full Redis refuses the first ZADD, before anything has changed. MSET takes any TTL off.
local function commit()
  for _, bucket in ipairs(written) do
    redis.call('ZADD', bucket.dirtyKey, 'NX', unpack(bucket.dirty))
    writes[#writes + 1] = bucket.markerKey
    writes[#writes + 1] = '1M' .. TIMELINE .. bucket.version
  end
  if #writes > 0 then
    redis.call('MSET', unpack(writes))
  end
  return results
end

