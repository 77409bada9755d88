"""Firefox, and any browser or phone behind WebDriver: Selenium Grid, Safari and Appium."""
