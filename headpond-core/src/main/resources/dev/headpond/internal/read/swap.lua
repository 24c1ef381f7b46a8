-- Replaces an entry that is still what the caller saw.
--   keys    the entry
--   args    the head that was seen; the replacement, or '' to delete; its life in ms, or 0 for good
--   result  1 done, 0 the key or the timeline has changed, -1 Redis is full or refuses writes

for op, key in ipairs(KEYS) do
  local seen, replacement, life = ARGV[3 * op], ARGV[3 * op + 1], ARGV[3 * op + 2]
  local reply
  if head(key) ~= seen then
    reply = nil
  elseif replacement == '' then
    reply = redis.pcall('DEL', key)
  elseif string.sub(replacement, 3, 10) ~= TIMELINE then
    reply = nil
  elseif replacement == seen then
    reply = redis.pcall('PEXPIRE', key, life)
  elseif life == '0' then
    reply = redis.pcall('SET', key, replacement)
  else
    reply = redis.pcall('SET', key, replacement, 'PX', life)
  end
  results[op] = not reply and 0 or failed(reply) and -1 or 1
end
return results
