-- Puts one writer's token into a key's fence, or takes it out. Either way, any value or lease goes.
-- A fence is '1F' and then 'token:deadline;' for each writer. It expires with its last token.
--   keys    the entry
--   args    the token; how long it stands in ms, or 0 to take it out
--   result  1

for op, key in ipairs(KEYS) do
  local token, life = ARGV[2 * op + 1], tonumber(ARGV[2 * op + 2])
  local fence, lasts = '1F', life
  local stored = readEvenIfFull(key)
  if string.sub(stored, 1, 2) == '1F' then
    for other, deadline in string.gmatch(string.sub(stored, 3), '(%x+):(%d+);') do
      if other ~= token and tonumber(deadline) > millis() then
        fence = fence .. other .. ':' .. deadline .. ';'
        lasts = math.max(lasts, deadline - millis())
      end
    end
  end
  if life > 0 then
    fence = fence .. string.format('%s:%d;', token, millis() + life)
  end
  if lasts > 0 then
    redis.call('SET', key, fence, 'PX', string.format('%d', lasts))
  else
    redis.call('DEL', key)
  end
  results[op] = 1
end
return results
