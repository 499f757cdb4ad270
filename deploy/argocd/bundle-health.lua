-- The health of a ConfigMap. A bundle of templates is healthy once the releases that read it have rolled it out.
local annotations = obj.metadata.annotations or {}
local digest = annotations["radius.contrib.fluxcd.io/digest"]
local rollout = annotations["radius.contrib.fluxcd.io/rollout"]

if digest == nil then
  return { status = "Healthy" }
end
if rollout == digest .. " Ready" then
  return { status = "Healthy", message = "The releases that read these templates have rolled them out" }
end
if rollout == digest .. " Failed" then
  return { status = "Degraded", message = "A release fails with these templates: see flux-radius get -A" }
end
return { status = "Progressing", message = "Waiting for the releases that read these templates" }
