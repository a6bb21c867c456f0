"""Spring Boot configuration, and the Spring AI prompts and model options in it."""
