# What the tests deploy where containers run: a server on port 3000 that answers with its image's name and tag.
ARG BUSYBOX=busybox:1.37.0
FROM ${BUSYBOX}
ARG ANSWER
ENV ANSWER=${ANSWER}
# A container's first process ignores SIGTERM unless it handles it, so each rollout would wait 30 seconds.
CMD ["sh", "-c", "mkdir -p /www; echo $ANSWER >/www/index.html; trap exit TERM; httpd -f -p 3000 -h /www & wait"]
