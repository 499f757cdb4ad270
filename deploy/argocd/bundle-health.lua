-- The health of a ConfigMap. A bundle of templates is healthy once the releases that read it have rolled it out.
local metadata = obj.metadata
local annotations = metadata.annotations or {}
local digest = annotations["radius.contrib.fluxcd.io/digest"]
local rollout = annotations["radius.contrib.fluxcd.io/rollout"]

-- `make generate` copies the two functions below from health.lua, since a script cannot load another.
-- A sync waits in a wave until each object is Healthy or Degraded, and takes no other commit meanwhile.
-- So a wait that outlasts this time is Degraded, as a Deployment is after its progress deadline.
local PATIENCE_SECONDS = 300

local function isOverdue(since)
  since = since or metadata.creationTimestamp
  for _, write in ipairs(metadata.managedFields or {}) do
    if write.subresource == nil and write.time ~= nil and (since == nil or write.time > since) then
      since = write.time
    end
  end
  -- Argo CD formats a given time in its own zone, so the clock in UTC is first read as if it were local.
  local os = require("os")
  return since ~= nil and since < os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - PATIENCE_SECONDS)
end

-- A pause was asked for, so it is Degraded only where a wave shows that a sync is waiting for it.
local function wait(state, message, since)
  local holdsSync = state == "Progressing" or annotations["argocd.argoproj.io/sync-wave"] ~= nil
  if holdsSync and isOverdue(since) then
    return { status = "Degraded", message = "Has waited for over " .. PATIENCE_SECONDS .. " s. " .. message }
  end
  return { status = state, message = message }
end

if digest == nil then
  return { status = "Healthy" }
end
if rollout == digest .. " Ready" then
  return { status = "Healthy", message = "The releases that read these templates have rolled them out" }
end
if rollout == digest .. " Failed" then
  return { status = "Degraded", message = "A release fails with these templates: see flux-radius get -A" }
end
if rollout == digest .. " Progressing" then
  return { status = "Progressing", message = "The releases that read these templates are rolling them out" }
end
if rollout == digest .. " Suspended" then
  return wait("Suspended", "A release that reads these templates is paused: see flux-radius get -A")
end
return wait("Progressing", "Waiting for the releases that read these templates: see flux-radius get -A")
