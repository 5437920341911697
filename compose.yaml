services:
  matinee:
    build: .
    env_file: .env # DISCORD_TOKEN=..., and any MATINEE_ settings
    environment:
      MATINEE_HOME: /data # the volume, whatever .env says for runs outside Docker
    volumes:
      - data:/data
    restart: unless-stopped
    init: true
    stop_grace_period: 20s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      options:
        max-size: 10m
        max-file: "3"

volumes:
  data:
